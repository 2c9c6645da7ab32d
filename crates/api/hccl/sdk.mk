$(call library,lib64/libhcomm.so)
libhcomm.so.forwards := hcomm

# The vendor's libhccl.so needs libhcomm.so, so a lookup through it finds both shares.
$(call library,lib64/libhccl.so)
libhccl.so.forwards := hccl hcomm
