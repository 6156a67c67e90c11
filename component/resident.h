#ifndef TMK_RESIDENT_H
#define TMK_RESIDENT_H

/* Keeps dlclose from unloading this object, once exit handlers or threads point into it. */
void tmk_stay_loaded(void);

#endif
