/* Where the worker is installed. It finds the MPI library and its modules from there. */
#pragma once

/* Returns the directory of the running executable, in static storage. */
const char *executable_get_directory(void);
