{"mcc_profile":1,"functions":[{"name":"main","checksum":"8b96eb8bd567be4c","blocks":[1,1,0,1]}]}
