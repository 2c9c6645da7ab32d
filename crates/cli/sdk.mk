programs += npushim bisheng npu-smi hm_smi
links += tools/hm_smi/hm_smi=../../bin/hm_smi
programs += atc
