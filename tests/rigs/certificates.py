"""A private certificate authority."""

import subprocess

_REQUEST = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"


class Authority:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder, self.certificate = folder, folder / "authority.pem"
        self._openssl(
            "-subj /CN=authority -keyout authority.key -out authority.pem"
            " -addext keyUsage=critical,keyCertSign"
        )

    def issue(self, name="DNS:localhost"):
        """Returns the files of a new certificate and its key, which replace the last ones."""
        self._openssl(
            "-subj /CN=server -keyout privkey.pem -out fullchain.pem"
            " -CA authority.pem -CAkey authority.key"
            f" -addext basicConstraints=CA:FALSE -addext subjectAltName={name}"
        )
        return self.folder / "fullchain.pem", self.folder / "privkey.pem"

    def _openssl(self, options):
        command = f"{_REQUEST} {options}".split()
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
