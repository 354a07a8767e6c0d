"""A server that speaks the S3 protocol, on loopback."""

import secrets
from dataclasses import dataclass

import pytest


@dataclass
class Bucket:
    url: str
    files: object
    environment: dict


def s3_environment(endpoint, folder):
    """Settings under which no client looks for keys, or for a store, anywhere else."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(folder / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder / "none"),
        "no_proxy": "127.0.0.1",
    }


@pytest.fixture(scope="session")
def s3_settings(tmp_path_factory):
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    yield s3_environment(endpoint, tmp_path_factory.mktemp("aws"))
    server.stop()


@pytest.fixture
def bucket(s3_settings, monkeypatch):
    """An empty bucket that this process reaches at ``bucket.url``."""
    import fsspec

    for name, value in s3_settings.items():
        monkeypatch.setenv(name, value)
    files, name = fsspec.filesystem("s3"), f"bucket-{secrets.token_hex(4)}"
    files.mkdir(name)
    return Bucket(f"s3://{name}", files, s3_settings)
