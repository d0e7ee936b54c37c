/^#include "/ && $2 !~ "^" allowed "$" {
    print FILENAME ":" FNR ": error: " $2 " is in no folder that folder_uses() lists for " folder
    failed = 1
}
END { exit failed }
