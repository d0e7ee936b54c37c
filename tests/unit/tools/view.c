#include "jvm/view.h"
#include "support/harness.h"

#include <fcntl.h>
#include <unistd.h>

Test(view, no_link_is_followed_out_of_a_jvms_root)
{
    file_write(scratch_path("outside/file"), "ours");
    file_write(scratch_path("root/var/real/file"), "theirs");
    cr_assert_eq(symlink(scratch_path("outside"), scratch_path("root/var/tmp")), 0);
    const struct view view = {.root = open(scratch_path("root"), O_PATH)};
    cr_assert_geq(view_open(&view, "/var/real/file", O_RDONLY), 0);
    cr_assert_lt(view_open(&view, "/var/tmp/file", O_RDONLY), 0);
    cr_assert_lt(view_open(&view, "/var/tmp", O_PATH | O_DIRECTORY), 0);
}
