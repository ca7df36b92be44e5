#include "bench/cli/runtime_env.h"

#include "bench/cli/fields.h"

#include <string.h>

// A longer value, such as a list of hundreds of places, is recorded as its SHA-256.
enum { MAX_RECORDED_BYTES = 1024 };

typedef struct {
    const char *source;
    GRegex *regex; // compiled on first use
} NamePattern;

// The values of these variables are numbers and keywords. Others, such as OMP_TOOL_LIBRARIES, load
// code or write files.
#define REPLAYABLE_NAMES                                                                           \
    "OMP_(NUM_THREADS|NUM_TEAMS|THREAD_LIMIT|TEAMS_THREAD_LIMIT|WAIT_POLICY|PLACES|PROC_BIND|"     \
    "SCHEDULE|DYNAMIC|NESTED|MAX_ACTIVE_LEVELS|MAX_TASK_PRIORITY|STACKSIZE)|"                      \
    "KMP_(BLOCKTIME|LIBRARY|AFFINITY|HW_SUBSET|STACKSIZE|TEAMS_THREAD_LIMIT|FORCE_REDUCTION)|"     \
    "GOMP_(SPINCOUNT|CPU_AFFINITY|STACKSIZE|OPENACC_DIM)|"                                         \
    "LIBOMP_(USE_HIDDEN_HELPER_TASK|NUM_HIDDEN_HELPER_THREADS)|"                                   \
    "LIBOMPTARGET_(INFO|MEMORY_MANAGER_THRESHOLD|STACK_SIZE|HEAP_SIZE|SHARED_MEMORY_SIZE|"         \
    "NUM_INITIAL_STREAMS|NUM_INITIAL_EVENTS|LOCK_MAPPED_HOST_BUFFERS|MAP_FORCE_ATOMIC|"            \
    "MIN_THREADS_FOR_LOW_TRIP_COUNT|AMDGPU_(NUM_HSA_QUEUES|TEAMS_PER_CU|STREAM_BUSYWAIT))|"        \
    "OMPX_APU_MAPS|HSA_(XNACK|ENABLE_SDMA|ENABLE_INTERRUPT|NO_SCRATCH_RECLAIM|CU_MASK)|"           \
    "CUDA_(LAUNCH_BLOCKING|DEVICE_MAX_CONNECTIONS|MODULE_LOADING|MANAGED_FORCE_DEVICE_ALLOC|"      \
    "FORCE_PTX_JIT|AUTO_BOOST|MPS_ACTIVE_THREAD_PERCENTAGE)|"                                      \
    "HIP_(LAUNCH_BLOCKING|FORCE_DEV_KERNARG|HOST_COHERENT)|GPU_MAX_HW_QUEUES|"                     \
    "AMD_(SERIALIZE_KERNEL|SERIALIZE_COPY|DIRECT_DISPATCH)|"                                       \
    "UCX_(TLS|RNDV_THRESH|RNDV_SCHEME|MEMTYPE_CACHE)|FI_PROVIDER|MPICH_GPU_SUPPORT_ENABLED|"       \
    "OMPI_MCA_(pml|btl|coll|mpi_yield_when_idle)"

#define RUNTIME_PREFIXES                                                                           \
    "OMP|OMPX|KMP|GOMP|LIBOMP|LIBOMPTARGET|HSA|ACC|NVCOMPILER|CRAY_ACC|CRAY_OMP"

static bool match_name(NamePattern *pattern, const char *name)
{
    if (!pattern->regex)
        pattern->regex =
            g_regex_new(pattern->source, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, nullptr);
    return g_regex_match(pattern->regex, name, 0, nullptr);
}

bool runtime_env_is_replayable(const char *name)
{
    static NamePattern replayable = {"^(" REPLAYABLE_NAMES ")$"};
    return match_name(&replayable, name);
}

bool runtime_env_is_forwarded(const char *name)
{
    static NamePattern prefixed = {"^(" RUNTIME_PREFIXES ")_\\w{1,100}$"};
    static NamePattern secret = {
        "(?i)TOKEN|SECRET|PASSW|_PASS$|_PWD|KEY|CREDENTIAL|AUTH|LICEN[CS]E"};
    return runtime_env_is_replayable(name) ||
           (match_name(&prefixed, name) && !match_name(&secret, name));
}

bool runtime_env_is_recorded(const char *name)
{
    // Device selection, diagnostics, installation paths, and the addresses that Kubernetes sets for
    // a Service named "omp", would split groups whose results are alike.
    static NamePattern irrelevant = {
        "^OMP_(TARGET_OFFLOAD|DEFAULT_DEVICE|DISPLAY_\\w+|AFFINITY_FORMAT)$|^KMP_(SETTINGS|VERSION|"
        "WARNINGS)$|_DEVICE_NUM$|_(PATH|DIR|HOME|ROOT)$|_SERVICE_|_PORT(_|$)"};
    return runtime_env_is_forwarded(name) && !match_name(&irrelevant, name);
}

bool runtime_env_allows_comma(const char *name)
{
    static NamePattern list = {"PLACES|SCHEDULE|AFFINITY|SUBSET|MASK|PATTERN|^(OMPI|UCX|FI)_"};
    return match_name(&list, name);
}

static bool is_blank(const char *value)
{
    return !value[strspn(value, " \t\r\n")];
}

static void set_variable(json_t *variables, const char *name, const char *value)
{
    if (is_blank(value)) {
        json_object_del(variables, name);
    } else if (strlen(value) > MAX_RECORDED_BYTES) {
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, value, -1);
        json_object_set_new(variables, name, json_sprintf("sha256:%s", digest));
    } else {
        field_set_text(variables, name, value);
    }
}

json_t *runtime_env_create(json_t *overrides)
{
    static json_t *inherited;
    if (!inherited) {
        inherited = json_object();
        g_auto(GStrv) names = g_listenv();
        for (char **name = names; *name; name++)
            if (runtime_env_is_recorded(*name))
                set_variable(inherited, *name, g_getenv(*name));
    }
    json_t *variables = json_copy(inherited);
    const char *name;
    json_t *value;
    json_object_foreach (overrides, name, value)
        set_variable(variables, name, json_string_value(value));
    return variables;
}

GStrv runtime_env_sanitize(char **environment)
{
    // Profilers and launchers copy the environment into their reports and to other nodes.
    static NamePattern token = {"^OFFBENCH_\\w*TOKEN"};
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **entry = environment; *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        g_autofree char *name = g_strndup(*entry, length);
        bool empty = !(*entry)[length] || is_blank(*entry + length + 1);
        if (!match_name(&token, name) && !(empty && runtime_env_is_forwarded(name)))
            g_strv_builder_add(kept, *entry);
    }
    return g_strv_builder_end(kept);
}
