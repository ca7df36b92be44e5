#include "bench/cli/transfer_watchdog.h"

constexpr int64_t MIN_PROGRESS_BYTES = 1024;

// A tunnel or proxy can acknowledge a whole request at once and then forward it slowly, which shows
// no progress. It is allowed the time that forwarding takes at this rate, 128 kbit/s.
constexpr double MIN_FORWARDED_BYTES_PER_SECOND = 16000;

bool transfer_is_stalled(TransferWatchdog *watchdog, double now, int64_t sent_bytes,
                         int64_t received_bytes)
{
    if (sent_bytes + received_bytes >= watchdog->progress_bytes + MIN_PROGRESS_BYTES) {
        watchdog->progress_bytes = sent_bytes + received_bytes;
        watchdog->progress_time = now;
    }
    double forwarded_time =
        watchdog->start_time + (double)sent_bytes / MIN_FORWARDED_BYTES_PER_SECOND;
    return now > watchdog->progress_time + watchdog->stall_timeout &&
           now > forwarded_time + watchdog->stall_timeout;
}
