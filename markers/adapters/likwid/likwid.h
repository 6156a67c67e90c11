/* Older programs take the markers from here. The rest of LIKWID's library is not offered. */
#include "likwid-marker.h"
