FROM python:3.11-slim

# LightGBM needs the OpenMP runtime.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 misclass \
    && install -d -o misclass /app

USER 1000
WORKDIR /app
ENV PATH=/app/.venv/bin:$PATH \
    DO_NOT_TRACK=true \
    PREFECT_SERVER_UI_STATIC_DIRECTORY=/app/.prefect/ui

COPY --chown=1000 requirements.txt pyproject.toml README.md LICENSE ./
COPY --chown=1000 src src
ARG TORCH_OPTIONS=--torch-backend=cpu
RUN python -m venv .venv \
    && .venv/bin/pip install --no-cache-dir --constraint requirements.txt uv \
    && .venv/bin/uv pip install --python .venv/bin/python --no-cache --compile-bytecode "$TORCH_OPTIONS" \
        --constraint requirements.txt --editable ".[pipeline,cluster,torch,postgresql,s3]"

COPY --chown=1000 flows flows
COPY --chown=1000 data data
COPY --chown=1000 sweep sweep
COPY --chown=1000 .dvc/config .dvc/config
COPY --chown=1000 params.yaml dvc.yaml data.dvc .dvcignore ./
RUN mkdir outputs mlruns && .venv/bin/dvc config --local core.no_scm true

CMD ["dvc", "repro"]
