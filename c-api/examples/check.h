// What the C programs here do about a failure.
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include <rigwork.h>

static inline void require(bool holds, const char *what, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\nlast error: %s\n", line, what, rigwork_last_error());
        exit(EXIT_FAILURE);
    }
}

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define CHECK(call) require((call) == RIGWORK_OK, #call, __LINE__)

#endif
