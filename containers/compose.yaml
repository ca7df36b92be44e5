# A collector on http://localhost:8080, and one run of the quick suite that feeds it.
#   docker compose -f containers/compose.yaml up --build
#   docker compose -f containers/compose.yaml exec collector cat /data/token
# For a GPU: docker compose -f containers/compose.yaml run --build nvidia (or amd)
name: offbench

x-run: &run
  command: [run, --suite=quick, --collector=http://collector:8080, --token-file=/data/token]
  # The collector is on Compose's private network.
  environment: {OFFBENCH_ALLOW_HTTP: "1"}
  depends_on:
    collector: {condition: service_healthy}
  volumes: [data:/data:ro, results:/results]
  read_only: true
  shm_size: 1gb

services:
  collector:
    image: ${REGISTRY:-localhost}/offbench-collector:${TAG:-0.2.0}
    build: {context: .., dockerfile: containers/Dockerfile, target: collector}
    ports: ["127.0.0.1:8080:8080"]
    volumes: [data:/data]
    read_only: true
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/8080"]
      interval: 2s

  cpu:
    <<: *run
    image: ${REGISTRY:-localhost}/offbench-cpu:${TAG:-0.2.0}
    build: {context: .., dockerfile: containers/Dockerfile, args: {TARGET: cpu}}

  nvidia:
    <<: *run
    profiles: [nvidia]
    image: ${REGISTRY:-localhost}/offbench-nvidia:${TAG:-0.2.0}
    build: {context: .., dockerfile: containers/Dockerfile, args: {TARGET: nvidia}}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  amd:
    <<: *run
    profiles: [amd]
    image: ${REGISTRY:-localhost}/offbench-amd:${TAG:-0.2.0}
    build: {context: .., dockerfile: containers/Dockerfile, args: {TARGET: amd}}
    devices: [/dev/kfd, /dev/dri]
    # The number of the group that owns /dev/kfd: stat -c %g /dev/kfd
    group_add: ["${KFD_GROUP:-44}"]

volumes:
  data:
  results:
