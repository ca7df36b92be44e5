// Tells a stalled HTTP transfer from a slow one. Times are monotonic seconds.
#pragma once

#include <stdint.h>

typedef struct {
    double start_time, stall_timeout;
    double progress_time;   // when the transfer last advanced; at first `start_time`
    int64_t progress_bytes; // how far it had come then
} TransferWatchdog;

// `sent_bytes` counts what the peer's TCP has acknowledged, not what waits in the local buffer.
bool transfer_is_stalled(TransferWatchdog *watchdog, double now, int64_t sent_bytes,
                         int64_t received_bytes);
