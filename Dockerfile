# The worker's image. `--build-arg EXTRAS=torch` adds what CT-BERT and a GPU need.
FROM python:3.11-slim
ARG EXTRAS=""
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1 USER=monitor

RUN --mount=type=bind,target=/source pip install "/source${EXTRAS:+[$EXTRAS]}"

RUN useradd --create-home --uid 1000 monitor
USER monitor
WORKDIR /home/monitor
ENTRYPOINT ["monitor"]
CMD ["worker"]
