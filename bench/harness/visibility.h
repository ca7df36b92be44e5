/* LLVM's runtime opens every GPU that it can see. On NVIDIA each GPU would then hold a context of
 * every rank, and one in exclusive mode would be barred to its owner. So such a worker hides the
 * GPUs that its job does not use, through the vendor's variable, before any driver is loaded. */
#pragma once

#include <jansson.h>

/* Call before MPI starts. Leaves only this rank's GPUs visible, and renumbers the request's
 * `device` to match. Does nothing unless the model has `opens_visible_devices`. */
void visibility_restrict(json_t *request);

/* Call after MPI starts. Ends the worker if the launcher's local rank was not MPI's. */
void visibility_check_rank(void);
