/* The other calls that the offload runtimes want of a driver, whose effects no test needs. */
#define ANSWER(name, status)                                                                       \
    int name(void)                                                                                 \
    {                                                                                              \
        return status;                                                                             \
    }
#define SUCCEED(name) ANSWER(cu##name, 0)
#define REFUSE(name) ANSWER(cu##name, 801) /* not supported */

// clang-format off
SUCCEED(CtxEnablePeerAccess) SUCCEED(CtxGetLimit) SUCCEED(CtxSetLimit) SUCCEED(DeviceCanAccessPeer)
SUCCEED(DevicePrimaryCtxRelease_v2) SUCCEED(DevicePrimaryCtxSetFlags_v2) SUCCEED(EventCreate)
SUCCEED(EventDestroy) SUCCEED(EventRecord) SUCCEED(EventSynchronize) SUCCEED(ModuleUnload)
SUCCEED(StreamDestroy_v2) SUCCEED(StreamWaitEvent) SUCCEED(FuncSetAttribute)

REFUSE(MemAddressFree) REFUSE(MemAddressReserve) REFUSE(MemAllocAsync) REFUSE(MemCreate)
REFUSE(MemFreeAsync) REFUSE(MemGetAllocationGranularity) REFUSE(MemMap) REFUSE(MemRelease)
REFUSE(MemSetAccess) REFUSE(MemUnmap) REFUSE(MemcpyPeerAsync) REFUSE(LaunchHostFunc)

/* GCC's alone. */
SUCCEED(CtxDestroy_v2) SUCCEED(LinkAddData) SUCCEED(LinkComplete) SUCCEED(LinkCreate)
SUCCEED(LinkDestroy) SUCCEED(ModuleLoadData)

REFUSE(EventDestroy_v2) REFUSE(EventElapsedTime) REFUSE(EventQuery) REFUSE(Memcpy)
REFUSE(Memcpy2D_v2) REFUSE(Memcpy2DUnaligned_v2) REFUSE(Memcpy3D_v2) REFUSE(MemHostAlloc)
REFUSE(MemHostGetDevicePointer_v2) REFUSE(ModuleLoad) REFUSE(StreamAddCallback) REFUSE(MemsetD8_v2)
REFUSE(PointerGetAttribute)
