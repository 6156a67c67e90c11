#ifndef TALLYMARK_LOADER_H
#define TALLYMARK_LOADER_H

#include "tallymark_backend.h"

/* The backend's table, or NULL and the reason. The library stays loaded for good. */
const struct tallymark_backend *_tallymark_load_backend(char *reason, size_t size);

#endif
