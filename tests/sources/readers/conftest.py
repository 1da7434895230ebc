from ipaddress import ip_address

import pytest
from sources.certificates import write_certificates


@pytest.fixture(scope="module")
def certificate_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("certificates")
    write_certificates(directory, ip_address("127.0.0.1"))
    return directory
