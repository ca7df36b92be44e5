#include "bench/harness/devices.h"

#include "bench/harness/fatal.h"
#include "bench/models/host/machine.h"

int devices_count(void)
{
    static int count;
    char why[REASON_BYTES] = "";
    if (!count) {
        count = worker_model->count_devices(why);
        if (!count)
            fatal(OUTCOME_CANNOT_RUN, "%s", why);
        if (worker_model->start)
            worker_model->start(count);
    }
    return count < MOST_DEVICES ? count : MOST_DEVICES;
}

const struct device *devices_open(int index)
{
    static struct device devices[MOST_DEVICES];
    if (index < 0 || index >= devices_count())
        fatal(OUTCOME_CANNOT_RUN, "there is no device %d: %s sees %d", index, worker_model->name,
              devices_count());
    struct device *device = &devices[index];
    if (!device->model) {
        *device = (struct device){.model = worker_model, .index = index};
        worker_target.identify(index, &device->identity);
        if (worker_model->open)
            worker_model->open(device);
    }
    return device;
}

const struct device *devices_host(void)
{
    static struct device host;
    if (!host.model) {
        host.model = &host_model;
        machine_identify(&host.identity);
    }
    return &host;
}
