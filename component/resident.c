#include "component/resident.h"

#include <dlfcn.h>

void tmk_stay_loaded(void)
{
    static const char anchor;
    Dl_info self;
    if (dladdr(&anchor, &self) && !dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}
