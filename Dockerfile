# docker build -t empower:0.1.0 .
# docker build -t empower-cuda:0.1.0 --build-arg DEVICE=cuda .
ARG BUILDER_IMAGE=mambaorg/micromamba:2.9.0
ARG BASE_IMAGE=debian:12-slim

FROM ${BUILDER_IMAGE} AS build
ARG DEVICE=cpu
USER root
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/src/.cache deploy/image/assemble "$DEVICE" /opt/empower

FROM ${BASE_IMAGE}
# A new volume takes its owner and mode from these folders.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp empower \
    && install -d -o empower -g empower /data /files /models /replay /runs \
    && install -d -o empower -g empower -m 750 /secrets
COPY --from=build /opt/empower /opt/empower
# Some clusters mount NVIDIA's driver at that library path.
ENV PATH=/opt/empower/bin:$PATH HOME=/tmp LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 10001:10001
WORKDIR /runs
ENTRYPOINT ["empower"]
CMD ["--help"]
