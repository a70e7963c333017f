# The first base needs micromamba, mamba or conda; the second needs glibc 2.28 and bash.
ARG BUILD_BASE=mambaorg/micromamba:2.3.2-debian12-slim
ARG RUNTIME_BASE=debian:12-slim

FROM ${BUILD_BASE} AS build
USER root
WORKDIR /src
COPY environment.yml run ./
COPY scripts/setup.sh scripts/
# 13 needs driver 580 or later. 12 needs 525, and is the last to run on a V100.
ARG WARPCALC_CUDA_VERSION=13
RUN ./run install
COPY . .
# By default, machine code for each of these cards, and the last one's PTX for later ones.
ARG CUDAARCHS
RUN cards="75-real;80-real;86-real;89-real;90-real;100-real;120" && \
    if [ "$WARPCALC_CUDA_VERSION" = 12 ]; then cards="70-real;$cards"; fi && \
    CUDAARCHS="${CUDAARCHS:-$cards}" ./run bundle && \
    tar --extract --file dist/warpcalc.tar.gz --directory /opt

FROM ${RUNTIME_BASE}
LABEL org.opencontainers.image.title=warpcalc org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /opt/warpcalc /opt/warpcalc
COPY deploy/docker/healthcheck.sh /opt/warpcalc/bin/warpcalc-healthcheck
# GKE mounts the driver under /usr/local/nvidia, and does not tell the loader.
ENV PATH=/opt/warpcalc/bin:/usr/bin:/bin:/usr/local/nvidia/bin \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    CUDA_CACHE_PATH=/tmp/cuda-cache \
    WARPCALC_LISTEN=0.0.0.0:50051 \
    WARPCALC_HTTP_LISTEN=0.0.0.0:9464
USER 65532:65532
EXPOSE 50051 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["warpcalc-healthcheck"]
ENTRYPOINT ["warpcalcd"]
