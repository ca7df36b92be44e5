/* The stand-in's memory, which is the host's, and its modules. A copy to the device is noted, and
 * so is a wait, since the real driver returns before such a copy has ended. */
#include "tests/gpu/drivers/cuda.h"

#include <elf.h>
#include <string.h>

CUresult cuMemAllocHost(void **memory, size_t bytes)
{
    return GIVE(memory, calloc(1, bytes));
}

CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes)
{
    return cuMemAllocHost((void **)memory, bytes);
}

CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t bytes, unsigned flags)
{
    return cuMemAlloc(memory, bytes);
}

CUresult cuMemFreeHost(void *memory)
{
    free(memory);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr memory)
{
    return cuMemFreeHost((void *)memory);
}

CUresult cuMemGetAddressRange(CUdeviceptr *first, size_t *bytes, CUdeviceptr within)
{
    *first = within;
    return GIVE(bytes, 1ULL << 40);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
{
    note("copy %zu", bytes);
    memcpy((void *)to, from, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
    memcpy(to, (void *)from, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    return cuMemcpyHtoD(to, from, bytes);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return cuMemcpyHtoD(to, (void *)from, bytes);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return cuMemcpyDtoH(to, from, bytes);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return GIVE(stream, CU_STREAM_PER_THREAD);
}

CUresult cuCtxSynchronize(void)
{
    note("wait");
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return cuCtxSynchronize();
}

CUresult cuStreamQuery(CUstream stream)
{
    return cuCtxSynchronize();
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values)
{
    return GIVE(module, (CUmodule)image);
}

CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name)
{
    return GIVE(kernel, (CUfunction)name);
}

/* Kernels are as large as STANDIN_REGISTERS says. */
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction kernel)
{
    const char *text = getenv("STANDIN_REGISTERS");
    int registers = text ? atoi(text) : 64;
    return GIVE(value, attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? registers
                                                               : REGISTERS / registers / 32 * 32);
}

/* LLVM insists on the size that the image states. GCC loads no image here, and has no globals. */
CUresult cuModuleGetGlobal(CUdeviceptr *memory, size_t *bytes, CUmodule module, const char *name)
{
    const char *image = (const char *)module;
    if (strncmp(name, "__omp_rtl", strlen("__omp_rtl")) != 0)
        return CUDA_ERROR_NOT_FOUND;
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff), *table = sections;
    while (table->sh_type != SHT_SYMTAB)
        table++;
    const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (strcmp(image + sections[table->sh_link].sh_offset + symbols[i].st_name, name) == 0)
            return cuMemAlloc(memory, *bytes = symbols[i].st_size);
    return CUDA_ERROR_NOT_FOUND;
}
