FROM node:22-bookworm-slim AS node

# The wheel's build makes the web client, so this stage needs Node. The last one does not.
FROM python:3.11-slim-bookworm AS build
COPY --from=node /usr/local /opt/node
ENV PATH="$PATH:/opt/node/bin"
WORKDIR /source
COPY . .
RUN python -m venv /opt/readmark \
    && /opt/readmark/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home readmark \
    && install --directory --owner readmark --mode 700 /data
COPY --from=build /opt/readmark /opt/readmark
ENV PATH="/opt/readmark/bin:$PATH" READMARK_DATA_DIR=/data PYTHONUNBUFFERED=1
USER readmark
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
CMD ["readmark", "serve", "--host", "0.0.0.0"]
