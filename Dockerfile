# docker build -t tabkernel .
# docker run -i --rm --init -v tabkernel:/home/kernel tabkernel    # an MCP server on stdio
FROM python:3.13-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-liberation libseccomp2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home kernel
COPY pyproject.toml README.md LICENSE /src/
COPY bridge /src/bridge
COPY kernel /src/kernel
COPY sandbox /src/sandbox
RUN pip install --no-cache-dir '/src[gateway]' && rm -rf /src

USER kernel
WORKDIR /home/kernel
# Docker's default seccomp profile denies the namespaces that Chromium's own sandbox needs.
# Set this to nothing where yours allows them.
ENV TABKERNEL_BROWSER_ARGS=--no-sandbox
CMD ["tabkernel", "mcp"]
