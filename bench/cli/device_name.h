// What the name of a device implies, for records that no worker described. Names are UTF-8.
#pragma once

// "cpu", "nvidia" or "amd"; null if the name does not tell.
const char *device_name_get_backend(const char *name);

// "cpu" or "gpu"; null if the name does not tell.
const char *device_name_get_kind(const char *name);

// True if the two cannot name one device: the back ends or the product numbers differ.
[[nodiscard]] bool device_names_conflict(const char *first, const char *second);
