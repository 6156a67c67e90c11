#include "markers/observer.h"

#define ENTRY(name) extern const struct tmk_observer tmk_##name##_observer;
#include "markers/observers.def"
#undef ENTRY

const struct tmk_observer *const tmk_observers[] = {
#define ENTRY(name) &tmk_##name##_observer,
#include "markers/observers.def"
    nullptr};
