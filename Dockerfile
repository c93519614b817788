FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY app app
COPY core core
COPY worker worker
RUN python -m venv /opt/tertium \
    && /opt/tertium/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home tertium \
    && install -d -o tertium -g tertium -m 700 /data
COPY --from=build /opt/tertium /opt/tertium
# Since it listens beyond loopback, it serves nobody until a key has been created.
ENV PATH=/opt/tertium/bin:$PATH TERTIUM_DATA_DIR=/data TERTIUM_HOST=0.0.0.0
USER 10001
WORKDIR /home/tertium
EXPOSE 8000
CMD ["tertium", "serve"]
