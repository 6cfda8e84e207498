# A Ray image with mfshve's dependencies, so that jobs and new nodes need not install them.
#   docker build -t mfshve:gpu .
#   docker build -t mfshve:cpu --build-arg PLATFORM=cpu .
ARG PLATFORM=cu130
FROM rayproject/ray:2.61.0-py311-${PLATFORM}

COPY --chown=ray . /home/ray/src
RUN pip install --no-cache-dir -c /home/ray/src/constraints.txt /home/ray/src \
    && echo '{}' > /home/ray/ray_bootstrap_config.yaml
# That file keeps a head that `ray up` did not start from probing cloud metadata addresses.
ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled MLFLOW_DISABLE_TELEMETRY=true
