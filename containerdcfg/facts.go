package containerdcfg

import "github.com/clustercfg/clustercfg/cluster"

// Facts returns what the config says about the runtime of its node.
func (f *File) Facts(opts CheckOptions) cluster.Facts {
	driver := f.CgroupDriver(opts)
	if !driver.Known() {
		return cluster.Facts{}
	}
	readings, _ := f.document().readings(opts) // With an error, the driver is not known.
	return cluster.Facts{Position: driver.Position, Runtime: cluster.Runtime{CgroupDriver: driver, TellsKubelet: readings[0].series > series1}}
}
