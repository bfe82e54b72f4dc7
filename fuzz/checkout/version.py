"""The release. `fuzz.checkout.build` tells two builds of one release apart."""

VERSION = "0.3.0"
