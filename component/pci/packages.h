/* Sockets as tmk_socket_of_cpu numbers them, from sysfs alone: tallymarkd does not link hwloc. */
#ifndef TMK_PCI_PACKAGES_H
#define TMK_PCI_PACKAGES_H

/* The firmware's number for the CPU's package, or -1. */
int tmk_package_of_cpu(long cpu);

/* Sockets count from 0 in the order of their first CPU; one with no online CPU comes after them. */
int tmk_socket_of_package(int package);

#endif
