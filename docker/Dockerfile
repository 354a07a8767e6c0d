# Two images: `hkgdb`, the command, and `neo4j`, the official server with hkgdb's Browser guide.
# Build from the root of the checkout: docker build -f docker/Dockerfile -t hkgdb .

FROM python:3.12-slim AS command
COPY pyproject.toml hatch_build.py README.md LICENSE NOTICE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[cluster,s3]" \
    && useradd --create-home hkgdb \
    && install -d -o hkgdb /workspace /data /keys
USER hkgdb
ENV HKGDB_HOME=/workspace
WORKDIR /data
ENTRYPOINT ["hkgdb"]

FROM command AS guide
ARG HKGDB_MAVEN_REPOSITORY
RUN hkgdb db guide --jar --out /data/guide

FROM neo4j:5.26.30-community AS neo4j
# The image's newer Browser takes no style from the server. Without it, Neo4j serves the one on
# its class path: the same that hkgdb's local server uses.
RUN rm -f "$NEO4J_HOME"/web/neo4j-browser*.zip "$NEO4J_HOME"/lib/neo4j-browser*.jar
COPY --from=guide /data/guide/neo4j-browser.jar $NEO4J_HOME/lib/
COPY --from=guide /data/guide/neo4j.conf /tmp/guide.conf
RUN (echo && cat /tmp/guide.conf) >> "$NEO4J_HOME/conf/neo4j.conf"

FROM command AS hkgdb
