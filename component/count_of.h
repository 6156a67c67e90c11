#ifndef TMK_COUNT_OF_H
#define TMK_COUNT_OF_H

/* Spelt as in report/store.h, so that a file may include both. */
#define TMK_COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
