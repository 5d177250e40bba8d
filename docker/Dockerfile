# Builds the locks with the toolchain behind the released ones. `make all-via-docker` supplies the
# context, which holds the checked dependencies, so only apt needs the network.
#
# The base is named by its tag. What decides the locks' bytes is pinned below, and the result is
# compared with crates/core/released-locks.txt.
ARG BASE=debian:bookworm-slim

FROM $BASE AS toolchain
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      binutils-riscv64-unknown-elf=2.40-2+4+b1 \
      gcc-riscv64-unknown-elf=12.2.0-14+deb12u1+11+b2 \
      make=4.3-4.1 \
      python3=3.11.2-1+b1 \
 && rm -rf /var/lib/apt/lists/*

FROM toolchain AS build
ARG BACKEND
ARG SET
COPY . /source
WORKDIR /source
# SETUP=true keeps make from installing anything that is not pinned.
RUN make SETUP=true "BACKEND=$BACKEND" "SET=$SET" all all-in-one delegate \
 && python3 docker/code_hashes.py check build "$BACKEND/$SET" "$BACKEND/all-in-one" tuned/delegate

FROM scratch
ARG BACKEND
COPY --from=build /source/build/sphincsplus_lock /
COPY --from=build /source/build/$BACKEND/all-in-one/sphincsplus_lock /all_in_one_lock
COPY --from=build /source/build/tuned/delegate/sphincsplus_lock /delegate_lock
