programs += npushim bisheng npu-smi hm_smi
links += tools/hm_smi/hm_smi=../../bin/hm_smi
programs += atc
links += bin/msopgen=npushim bin/opc=npushim python/site-packages/bin/msopgen=../../../bin/npushim
links += tools/opbuild/op_build=../../bin/npushim toolkit/tools=../tools
