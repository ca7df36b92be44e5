/* Links only if the compiler has a device runtime and a math library for the requested target. */
#include <math.h>

#ifdef _OPENMP
#include <omp.h>
#endif

int main(int argument_count, char **arguments)
{
    double sum = 0;
#ifdef _OPENMP
#pragma omp target teams distribute parallel for reduction(+ : sum)
#else
#pragma acc parallel loop reduction(+ : sum)
#endif
    for (int i = 0; i < argument_count; i++)
        sum += sqrt(i) + exp(i);
    return !arguments || sum < 0;
}
