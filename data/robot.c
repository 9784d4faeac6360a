/*
 * The program behind the sample recordings: five seconds in the life of a make-believe robot.
 *
 * The threads, the calls and the system calls are real. The arithmetic is a stand-in of fixed
 * cost, so that what a recording ought to show can be read from this file.
 *
 * -DAFTER=1 plants four changes for a comparison to find:
 *   - undistort() takes three times as long;
 *   - denoise() is gone;
 *   - check_bounds() is new, and is spread thinly over sixteen callers;
 *   - compact_map() is new, and runs once, in a short burst.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef AFTER
#define AFTER 0
#endif

enum {
    RUN_MS = 5000,
    FRAME_MS = 40,
    MOTOR_MS = 10,
    PLAN_MS = 500,
    REPORT_MS = 250,
    RELOCALIZE_AT_MS = 2000,
    COMPACT_AT_MS = 3500,
    SEARCH_DEPTH = 60,
    FRAME_BYTES = 640 * 480,
    REPORT_BYTES = 1 << 20,
    MAP_BYTES = 8 << 20,
    PAGE_BYTES = 4096,
};

static struct timespec start_time;
static int frame_pipe[2];

/* Takes roughly this many microseconds. Always inlined, so the time is the caller's own. */
static inline __attribute__((always_inline)) void work(unsigned microseconds)
{
    uint64_t state = microseconds;
    for (unsigned i = 0; i < microseconds * 400; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    volatile uint64_t result = state;
    (void)result;
}

static void require(bool ok, const char *what)
{
    if (!ok) {
        perror(what);
        exit(1);
    }
}

static void wait_until(int ms)
{
    long nanoseconds = start_time.tv_nsec + ms % 1000 * 1000000L;
    struct timespec due = {start_time.tv_sec + ms / 1000 + nanoseconds / 1000000000,
                           nanoseconds % 1000000000};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR)
        continue;
}

static void read_all(int fd, char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(fd, bytes + done, size - done);
        require(count > 0, "read");
        done += (size_t)count;
    }
}

static void write_all(int fd, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, bytes + done, size - done);
        require(count > 0, "write");
        done += (size_t)count;
    }
}

static void check_bounds(void)
{
    work(130);
}

/* The work of a function that gains a call to check_bounds(). */
static inline __attribute__((always_inline)) void checked_work(unsigned microseconds)
{
    if (AFTER)
        check_bounds();
    work(microseconds);
}

/* The camera thread: reads the sensor and hands each frame to the main thread. */

static void read_sensor(int sensor, char *frame)
{
    read_all(sensor, frame, FRAME_BYTES);
}

static void auto_exposure(void)
{
    checked_work(600);
}

static void publish_frame(const char *frame)
{
    write_all(frame_pipe[1], frame, FRAME_BYTES);
}

static void *camera_loop(void *unused)
{
    static char frame[FRAME_BYTES];
    pthread_setname_np(pthread_self(), "camera");
    int sensor = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    require(sensor >= 0, "/dev/urandom");
    for (int ms = 0; ms < RUN_MS; ms += FRAME_MS) {
        wait_until(ms);
        read_sensor(sensor, frame);
        auto_exposure();
        publish_frame(frame);
    }
    close(sensor);
    return unused;
}

/* The main thread: vision. The hot spot is convolve(), which has two callers. */

static void receive_frame(void)
{
    static char frame[FRAME_BYTES];
    read_all(frame_pipe[0], frame, FRAME_BYTES);
}

static void debayer(void)
{
    checked_work(900);
}

static void undistort(void)
{
    work(AFTER ? 3000 : 1000);
}

static void denoise(void)
{
    work(1200);
}

static void prepare_image(void)
{
    checked_work(100);
    debayer();
    undistort();
    if (!AFTER)
        denoise();
}

static void convolve(unsigned taps)
{
    work(taps * 200);
}

static void gaussian_blur(void)
{
    checked_work(200);
    convolve(25);
}

static void trace_contours(void)
{
    checked_work(400);
}

static void find_edges(void)
{
    checked_work(200);
    convolve(9);
    trace_contours();
}

static void detect_obstacles(void)
{
    checked_work(100);
    gaussian_blur();
    find_edges();
}

static void find_corners(void)
{
    checked_work(700);
}

static void hamming_distance(void)
{
    work(900);
}

static void match_features(void)
{
    checked_work(300);
    hamming_distance();
}

static void kalman_update(void)
{
    checked_work(300);
}

static void estimate_pose(void)
{
    checked_work(150);
    kalman_update();
}

static void score_keyframe(void)
{
    work(1500);
}

/* The burst that both versions have: the robot loses its place and searches the whole map. */
static void relocalize(void)
{
    for (int keyframe = 0; keyframe < 100; keyframe++)
        score_keyframe();
}

static void track_motion(bool lost)
{
    checked_work(50);
    find_corners();
    match_features();
    if (lost)
        relocalize();
    estimate_pose();
}

static void mark_cells(void)
{
    checked_work(100);
}

static void cast_rays(void)
{
    checked_work(250);
}

static void update_map(void)
{
    checked_work(50);
    cast_rays();
    mark_cells();
}

static void process_frame(int ms)
{
    checked_work(50);
    prepare_image();
    detect_obstacles();
    track_motion(ms == RELOCALIZE_AT_MS);
    update_map();
}

static void vision_loop(void)
{
    for (int ms = 0; ms < RUN_MS; ms += FRAME_MS) {
        receive_frame();
        process_frame(ms);
    }
}

/* The planner thread: page faults and deep recursion, twice a second. */

static void fill_costmap(char *map)
{
    for (size_t offset = 0; offset < MAP_BYTES; offset += PAGE_BYTES)
        map[offset] = 1;
}

static void check_collision(void)
{
    work(22000);
}

static void score_path(void)
{
    work(9000);
}

static void search_path(int steps_left) /* NOLINT(misc-no-recursion): it is here to recurse. */
{
    if (steps_left > 1) {
        search_path(steps_left - 1);
        return;
    }
    check_collision();
    score_path();
}

static void smooth_path(void)
{
    work(8000);
}

static void plan_route(void)
{
    char *map = mmap(NULL, MAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(map != MAP_FAILED, "mmap");
    fill_costmap(map);
    search_path(SEARCH_DEPTH);
    smooth_path();
    munmap(map, MAP_BYTES);
}

static void compact_map(void)
{
    work(150000);
}

static void *planner_loop(void *unused)
{
    pthread_setname_np(pthread_self(), "planner");
    for (int ms = 0; ms < RUN_MS; ms += PLAN_MS) {
        wait_until(ms);
        plan_route();
        if (AFTER && ms == COMPACT_AT_MS)
            compact_map();
    }
    return unused;
}

/* The motor thread: a little work, often. */

static void read_encoders(void)
{
    work(80);
}

static void pid_step(void)
{
    work(220);
}

static void *motor_loop(void *unused)
{
    pthread_setname_np(pthread_self(), "motors");
    for (int ms = 0; ms < RUN_MS; ms += MOTOR_MS) {
        wait_until(ms);
        read_encoders();
        pid_step();
    }
    return unused;
}

/* The telemetry thread. */

static void checksum(void)
{
    work(4000);
}

static void encode_report(void)
{
    work(3000);
    checksum();
}

static void send_report(int link)
{
    static const char report[REPORT_BYTES];
    write_all(link, report, sizeof report);
}

static void *telemetry_loop(void *unused)
{
    pthread_setname_np(pthread_self(), "telemetry");
    int link = memfd_create("telemetry", MFD_CLOEXEC);
    require(link >= 0, "memfd_create");
    for (int ms = 0; ms < RUN_MS; ms += REPORT_MS) {
        wait_until(ms);
        encode_report();
        send_report(link);
    }
    close(link);
    return unused;
}

static void load_calibration(void)
{
    work(12000);
}

int main(void)
{
    void *(*const loops[])(void *) = {camera_loop, planner_loop, motor_loop, telemetry_loop};
    enum {
        THREADS = sizeof loops / sizeof loops[0]
    };
    pthread_t threads[THREADS];

    load_calibration();
    require(pipe2(frame_pipe, O_CLOEXEC) == 0, "pipe");
    clock_gettime(CLOCK_MONOTONIC, &start_time);
    for (int i = 0; i < THREADS; i++) {
        errno = pthread_create(&threads[i], NULL, loops[i], NULL);
        require(errno == 0, "pthread_create");
    }
    vision_loop();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
