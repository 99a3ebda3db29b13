#!/bin/sh
# Cargo runs this in place of rustc, as RUSTC_WORKSPACE_WRAPPER. Counting in every crate would slow the
# simulator, so only those that are measured count, and the binary, which must write their counts out.
case $CARGO_PKG_NAME in
    mcc | mcc-opt | mcc-isel | mcc-emit) exec "$@" -C instrument-coverage ;;
    *) exec "$@" ;;
esac
