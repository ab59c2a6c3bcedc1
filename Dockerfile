FROM python:3.11-slim-bookworm

# tini reaps the browser's orphans and passes SIGTERM on.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-noto-cjk tini \
    && rm -rf /var/lib/apt/lists/*

RUN useradd --uid 1000 --create-home boss \
    && install -d -o boss -g boss -m 0700 /data /data/blobs /data/run /opt/boss \
    && chmod 0755 /opt/boss
USER boss
ENV PATH=/opt/boss/bin:$PATH BOSS_HOME=/data HF_HOME=/data/models PYTHONUNBUFFERED=1

COPY --chown=boss requirements /tmp/source/requirements
RUN python -m venv /opt/boss \
    && pip install --no-cache-dir --no-deps \
        -r /tmp/source/requirements/base.txt -r /tmp/source/requirements/local.txt
COPY --chown=boss . /tmp/source
RUN pip install --no-cache-dir --no-deps /tmp/source && rm -rf /tmp/source

WORKDIR /data
VOLUME /data
EXPOSE 8700
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8700/healthz')"]
ENTRYPOINT ["tini", "--", "boss"]
CMD ["up", "--host", "0.0.0.0"]
