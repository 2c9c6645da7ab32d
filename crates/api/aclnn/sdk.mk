$(call library,lib64/libnnopbase.so)
libnnopbase.so.forwards := nnopbase

# PyTorch looks the base functions up through this library too.
$(call library,lib64/libopapi.so)
libopapi.so.forwards := opapi nnopbase
