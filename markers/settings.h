/* Settings as people type them. Keeps no state, so that the tools use it too. */
#ifndef TMK_SETTINGS_H
#define TMK_SETTINGS_H

#include <stddef.h>

enum tmk_switch { TMK_SWITCH_OFF, TMK_SWITCH_ON, TMK_SWITCH_UNCLEAR };

enum tmk_switch tmk_enable_setting(void);

/* Skips leading white space, and gives the length without the trailing. Null counts as "". */
const char *tmk_bare_setting(const char *text, size_t *length);

#endif
