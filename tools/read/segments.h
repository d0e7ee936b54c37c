/* Finds the other segments of a run. They lie beside the newest, and their names start with its
 * name. Both functions take the newest one's path and any open segment, and return a new
 * descriptor or -1. */
#pragma once

int segment_open_oldest(const char *path, int fd);
int segment_open_next(const char *path, int fd);
