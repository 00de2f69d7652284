// Preloaded into the soak's nodes: their wall clock is off by the seconds in the file that SOAK_CLOCK names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define REAL(name) static __typeof__(name) *real; if (!real) real = dlsym(RTLD_NEXT, #name)

static volatile int64_t none, *offset = &none;

__attribute__((constructor)) static void map_offset(void) {
    offset = mmap(NULL, sizeof *offset, PROT_READ, MAP_SHARED, open(getenv("SOAK_CLOCK"), O_RDONLY | O_CLOEXEC), 0);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    REAL(clock_gettime);
    int status = real(clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += *offset;
    return status;
}

// The kernel has the true time. Only a deadline by the wall clock is over 1e9 seconds.
static struct timespec for_kernel(const struct timespec *deadline) {
    return (struct timespec){deadline->tv_sec - (deadline->tv_sec > 1000000000 ? *offset : 0), deadline->tv_nsec};
}

#define TIMED(name, parameters, ...) \
    int name parameters { REAL(name); struct timespec until = for_kernel(deadline); return real(__VA_ARGS__, &until); }

TIMED(pthread_cond_timedwait, (pthread_cond_t *c, pthread_mutex_t *m, const struct timespec *deadline), c, m)
TIMED(pthread_mutex_timedlock, (pthread_mutex_t *m, const struct timespec *deadline), m)
TIMED(sem_timedwait, (sem_t *s, const struct timespec *deadline), s)
