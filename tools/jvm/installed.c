#include "jvm/installed.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

bool installed_path(const char *relative, char path[PATH_MAX])
{
    char tool[PATH_MAX];
    char candidate[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", tool))
        return false;
    snprintf(candidate, sizeof candidate, "%s/%s", dirname(tool), relative);
    return realpath(candidate, path);
}
