// Marks a function that runs for every event.
#pragma once

// It is compiled a second time for processors with BMI2 and AVX2, and the loader picks one. That
// happens before a sanitizer has started, so those builds have only the first.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define RUNVOW_HOT [[gnu::target_clones("default", "arch=x86-64-v3")]]
#else
#define RUNVOW_HOT
#endif
