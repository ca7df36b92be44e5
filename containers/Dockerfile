# Every image comes from this recipe; docs/containers.md describes the arguments.
#   docker build -f containers/Dockerfile --build-arg TARGET=cpu|nvidia|amd .
#   docker build -f containers/Dockerfile --target collector .
ARG TARGET=cpu
ARG TOOLCHAIN=${TARGET}
# Debian testing, which packages GCC 16, clang 21 with its GPU runtimes, and HIP 6.4.
ARG BASE_IMAGE=docker.io/library/debian:forky-20261005-slim
ARG MICROMAMBA_IMAGE=docker.io/mambaorg/micromamba:2.9.0
ARG NVHPC_IMAGE=nvcr.io/nvidia/nvhpc:26.5-devel-cuda_multi-ubuntu24.04
ARG ROCM_IMAGE=docker.io/rocm/dev-ubuntu-24.04:7.2.4

FROM ${BASE_IMAGE} AS base
# Testing changes daily, so a snapshot pins every package. It must not be older than BASE_IMAGE.
ARG DEBIAN_MIRROR=http://snapshot.debian.org/archive/debian/20261030T120000Z
RUN rm -f /etc/apt/sources.list.d/* && \
    echo "deb [check-valid-until=no] ${DEBIAN_MIRROR} forky main" >/etc/apt/sources.list
COPY scripts/apt-install /usr/local/sbin/

FROM base AS tools-programs
COPY scripts/packages/debian/programs.txt scripts/packages/debian/dist.txt /lists/
RUN apt-install /lists/*
WORKDIR /src

FROM tools-programs AS tools-cpu
COPY scripts/packages/image/workers.txt /lists/
RUN apt-install /lists/*

FROM ${MICROMAMBA_IMAGE} AS cuda
USER root
ARG CUDA_PACKAGES="--file /cuda12.txt"
ARG CUDA13_PACKAGES="--file /cuda13.txt"
COPY scripts/packages/conda/cuda12.txt scripts/packages/conda/cuda13.txt /
RUN create="micromamba create --quiet --yes --override-channels --channel conda-forge" && \
    $create --prefix /opt/cuda/cuda12 ${CUDA_PACKAGES} && \
    $create --prefix /opt/cuda/cuda13 ${CUDA13_PACKAGES} && \
    micromamba clean --quiet --yes --force-pkgs-dirs

FROM tools-cpu AS tools-nvidia
COPY scripts/packages/image/nvidia.txt /lists/
RUN apt-install /lists/*
COPY --from=cuda /opt/cuda /opt/cuda
# OpenMP uses the first toolkit, and only CUDA 12 builds for the V100.
ENV CUDA_ROOTS="/opt/cuda/cuda12 /opt/cuda/cuda13"

FROM tools-cpu AS tools-amd
COPY scripts/packages/image/amd.txt /lists/
RUN apt-install /lists/*
ENV AMD_ARCHS="gfx906 gfx90a gfx942"

FROM ${NVHPC_IMAGE} AS nvhpc
FROM tools-nvidia AS tools-nvhpc
COPY --from=nvhpc /opt/nvidia/hpc_sdk /opt/nvidia/hpc_sdk
# The SDK's own settings describe the GCC of the image that it came from.
RUN ln -s /opt/nvidia/hpc_sdk/Linux_*/*.*/compilers /opt/nvhpc && \
    /opt/nvhpc/bin/makelocalrc -x /opt/nvhpc/bin
ENV NVC=/opt/nvhpc/bin/nvc

FROM ${ROCM_IMAGE} AS rocm
FROM tools-cpu AS tools-rocm
COPY --from=rocm /opt/rocm/ /opt/rocm/
COPY scripts/packages/image/rocm.txt /lists/
RUN apt-install /lists/* && echo /opt/rocm/lib >/etc/ld.so.conf.d/rocm.conf && ldconfig
ENV AMD_ARCHS="gfx906 gfx90a gfx942" ROCM_PATH=/opt/rocm HIPCC=/opt/rocm/bin/hipcc \
    AMDCLANG=/opt/rocm/bin/amdclang

FROM tools-programs AS programs
COPY . .
ARG REVISION=unknown
ARG MAKE_ARGS=""
RUN eval make -j"$(nproc)" bundle PREFIX=/opt/offbench TARGETS= ${MAKE_ARGS} \
      PROGRAMS="'build/bin/offbench build/bin/offbench-collector'"

FROM tools-${TOOLCHAIN} AS workers
COPY --from=programs /src /src
ARG TARGET
ARG REVISION=unknown
ARG MAKE_ARGS=""
# runtime-mpi has LLVM and its Z3 from Debian, so their bundled copies are removed.
RUN cc -shared -fPIC containers/steady_file_ids.c -o /steady_file_ids.so && \
    export LD_PRELOAD=/steady_file_ids.so && \
    eval make -j"$(nproc)" bundle PREFIX=/opt/offbench TARGETS="${TARGET}" ${MAKE_ARGS} && \
    rm -rf build /opt/offbench/lib/libLLVM.so.21.* /opt/offbench/lib/libz3.*

FROM base AS runtime
COPY --from=tools-programs /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN echo offbench:x:10001:10001::/tmp:/bin/sh >>/etc/passwd && install -d -m 1777 /results /data
ENV PATH=/opt/offbench/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp
LABEL org.opencontainers.image.licenses="MIT"

FROM runtime AS runtime-mpi
COPY scripts/packages/image/runtime.txt /tmp/
RUN apt-install /tmp/runtime.txt && \
    rm -rf /tmp/* /var/lib/apt/lists/* /var/cache/apt/* /etc/ssh/ssh_host_* && \
    rm -f /usr/bin/opal_wrapper /usr/bin/mpic* /usr/bin/mpiCC* /usr/bin/mpif* /usr/bin/mpijavac*

FROM runtime AS collector
COPY --from=programs /opt/offbench /opt/offbench
COPY containers/bin/offbench-courier /usr/local/bin/
ARG VERSION
ARG REVISION=unknown
ARG SOURCE=""
LABEL org.opencontainers.image.title="offbench-collector" \
      org.opencontainers.image.description="Stores offbench's records and serves the comparisons" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}" \
      org.opencontainers.image.source="${SOURCE}"
USER 10001:10001
VOLUME ["/data", "/tmp"]
EXPOSE 8080
ENTRYPOINT ["offbench-collector"]
CMD ["--data", "/data", "--listen", "0.0.0.0:8080"]

FROM runtime-mpi AS benchmark
COPY containers/openmpi-mca-params.conf /etc/openmpi/
COPY --from=workers /opt/offbench /opt/offbench
COPY containers/bin/offbench-job containers/bin/offbench-pods /usr/local/bin/
ARG TARGET
ARG VERSION
ARG REVISION=unknown
ARG SOURCE=""
LABEL org.opencontainers.image.title="offbench-${TARGET}" \
      org.opencontainers.image.description="Checked benchmarks of OpenMP offload against native code" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}" \
      org.opencontainers.image.source="${SOURCE}"
# NVIDIA's runtime mounts the libraries that these capabilities name; some clusters put them in
# /usr/local/nvidia. Open MPI's single-copy transfers need a capability that containers lack.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    OMPI_MCA_smsc=^cma
USER 10001:10001
WORKDIR /results
VOLUME ["/results", "/tmp"]
ENTRYPOINT ["offbench"]
CMD ["run", "--suite", "quick"]
