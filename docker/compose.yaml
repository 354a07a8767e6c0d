# export NEO4J_PASSWORD=...        (8 characters or more)
# docker compose -f docker/compose.yaml run --rm hkgdb load --graph noisy_or_ed
name: hkgdb

services:
  neo4j:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: neo4j
      args: [HKGDB_MAVEN_REPOSITORY]
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to a password of your choice}
      NEO4J_server_memory_heap_max__size: 4g
    volumes:
      - database:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:7474"]
      interval: 2s
      retries: 60

  hkgdb:
    profiles: [command]
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: hkgdb
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
      HKGDB_BROWSER_URL: http://localhost:7474/browser/?dbms=bolt://neo4j@localhost:7687
    volumes:
      - workspace:/workspace

volumes:
  database:
  workspace:
