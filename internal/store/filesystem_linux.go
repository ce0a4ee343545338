package store

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// networkFileSystems are the types from statfs(2) whose files several hosts may have open.
var networkFileSystems = map[uint32]string{
	unix.NFS_SUPER_MAGIC:   "NFS",
	unix.SMB_SUPER_MAGIC:   "SMB",
	unix.SMB2_SUPER_MAGIC:  "SMB2",
	unix.CIFS_SUPER_MAGIC:  "CIFS",
	unix.CEPH_SUPER_MAGIC:  "CephFS",
	unix.AFS_SUPER_MAGIC:   "OpenAFS",
	unix.AFS_FS_MAGIC:      "kAFS",
	unix.CODA_SUPER_MAGIC:  "Coda",
	unix.OCFS2_SUPER_MAGIC: "OCFS2",
	unix.V9FS_MAGIC:        "9P",
	unix.FUSE_SUPER_MAGIC:  "FUSE, as in sshfs, GlusterFS and virtiofs",
	0x0bd00bd0:             "Lustre",
	0x47504653:             "GPFS",
	0x19830326:             "BeeGFS",
	0xaad7aaea:             "PanFS",
	0x01161970:             "GFS2",
	0x18031977:             "WekaFS",
}

func onNetwork(path string) bool {
	var info unix.Statfs_t
	return unix.Statfs(filepath.Dir(realPath(path)), &info) == nil && networkFileSystems[uint32(info.Type)] != ""
}
