/* What OCCA's C API lacks: its built-in reduction, its exceptions, and moving its folders. */
#include "bench/harness/fatal.h"
#include "bench/models/compiler.h"
#include "bench/models/occa/jit.h"

extern "C" {
#include "bench/harness/clock.h"
}

#include <climits>
#include <occa.hpp>
#include <occa/c/scope.h>
#include <occa/utils/env.hpp>

const char jit_compiler_name[] = COMPILER_NAME, jit_flags[] = KERNEL_FLAGS;

/* OCCA's errors are exceptions, even through its C API. */
static void report_exception()
try {
    if (std::current_exception())
        throw;
    abort();
} catch (const occa::exception &error) {
    fputs(error.what(), stderr);
    fatal(OUTCOME_FAILED, "OCCA: %s", error.message.c_str());
} catch (const std::exception &error) {
    fatal(OUTCOME_FAILED, "OCCA: %s", error.what());
}

void jit_use_cache(const char *folder)
{
    std::set_terminate(report_exception);
    /* OCCA would look for its headers where it was built, which may be gone. */
    occa::env::OCCA_DIR = occa::env::OCCA_INSTALL_DIR = INSTALLED_OCCA;
    occa::env::setOccaCacheDir(folder);
}

static occa::scope scope_of(const okl_kernel *term, const okl_argument *arguments)
{
    occaJson properties = jit_properties(term);
    occaScope handle = occaCreateScope(properties);
    for (; arguments->name; arguments++)
        occaScopeAdd(handle, arguments->name, arguments->value);
    occa::scope scope = *(occa::scope *)handle.value.ptr;
    occaFree(&handle);
    occaFree(&properties);
    return scope;
}

using reducer = occa::function<double(const double &, const int)>;

static reducer reducer_of(const occa::scope &scope, const std::string &term,
                          okl_operation operation)
{
    const std::string source =
        "[=](const double &value, const int item) -> double { const double term = " + term +
        (operation == OKL_SUM ? "; return value + term; }"
                              : "; return term > value ? term : value; }");
    /* OCCA compiles the text, and never calls the lambda. */
    return reducer(scope, nullptr, source.c_str());
}

static double reduce(const reducer &function, okl_operation operation, int64_t items)
{
    return occa::range(items).reduce<double>(
        operation == OKL_SUM ? occa::reductionType::sum : occa::reductionType::max, 0.0, function);
}

static double seconds_to_build(const reducer &function, okl_operation operation)
{
    const double began = clock_seconds();
    reduce(function, operation, 1);
    return clock_seconds() - began;
}

/* On a GPU, OCCA 2.0 is right only while each thread of one block has one item. It strides a
 * thread's items wrongly, and stores a block's result at the index of its first item. */
static const int64_t MOST_ITEMS = OKL_TEAM > 1 && OCCA_VERSION <= 20000 ? 1024 : INT_MAX / 2;

double okl_reduce_built_in(okl_kernel *term, okl_operation operation, int64_t items,
                           const okl_argument *arguments)
{
    if (items > MOST_ITEMS)
        fatal(OUTCOME_CANNOT_RUN,
              "OCCA's built-in reduction is right for at most %lld items here; use `tuned`",
              (long long)MOST_ITEMS);
    const reducer function = reducer_of(scope_of(term, arguments), term->text, operation);
    if (!term->is_built) {
        /* A property that changes no code makes OCCA look past the kernel that it holds. */
        reducer first = function;
        first.scope.props["first_build"] = true;
        jit_seconds.cold += seconds_to_build(first, operation);
        jit_seconds.cached += seconds_to_build(function, operation);
        term->is_built = true;
    }
    return reduce(function, operation, items);
}
