# 64-bit Arm Linux, run by QEMU.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# The variable turns off the two tests that need a child process, which QEMU cannot give them.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -E FERRY_TEST_QEMU=1 -L /usr/aarch64-linux-gnu)
