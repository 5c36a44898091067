FROM python:3.11-slim-bookworm

# PDF reports need a font for every script in a study; Noto CJK covers Chinese, Japanese and Korean.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-cjk fonts-noto-core fonts-liberation fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /src
COPY requirements.lock ./
RUN python -m venv /opt/serendip && /opt/serendip/bin/pip install --no-cache-dir -r requirements.lock
COPY . .
RUN /opt/serendip/bin/pip install --no-cache-dir --no-deps .

RUN useradd --system --uid 10001 --create-home serendip && install -d -o serendip -m 700 /data
USER serendip
WORKDIR /data
ENV PATH=/opt/serendip/bin:$PATH SERENDIP_DATA_DIR=/data NUMBA_CACHE_DIR=/data/kernels
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=90s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["serendip", "serve", "--host", "0.0.0.0", "--port", "8000", "--workers", "2"]
