/* Files that are installed with the tool, found from where it lies. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* `relative` leads from the tool's folder. False if there is no such file. */
bool installed_path(const char *relative, char path[PATH_MAX]);
