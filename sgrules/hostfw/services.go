package hostfw

import (
	"strings"
	"sync"
)

// servicePorts has what each of firewalld's own services opens to a node's
// address: TCP ports, PORTS/PROTOCOL, whole protocols, and source ports after
// "from:". The table is that of firewalld 1.3.3.
var servicePorts = sync.OnceValue(func() map[string][]string {
	ports := map[string][]string{}
	for _, entry := range strings.Fields(services) {
		name, list, _ := strings.Cut(entry, "=")
		ports[name] = strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	}
	return ports
})

const services = `
RH-Satellite-6=5000,5646-5647,5671,8000,8080,9090,68/udp,8140,53,53/udp,80,443,67/udp,69/udp
RH-Satellite-6-capsule=8443,5000,5646-5647,5671,8000,8080,9090,68/udp,8140,53,53/udp,80,443,67/udp,69/udp afp=548 amanda-client=10080/udp,10080
amanda-k5-client=10082 amqp=5672 amqps=5671 apcupsd=3551 audit=60 ausweisapp2=24727/udp bacula=9101,9102,9103 bacula-client=9102 bareos-director=9101
bareos-filedaemon=9102 bareos-storage=9103 bb=1984,1984/udp bgp=179 bitcoin=8333 bitcoin-rpc=8332 bitcoin-testnet=18333 bitcoin-testnet-rpc=18332
bittorrent-lsd= ceph=6800-7300 ceph-exporter=9283 ceph-mon=3300,6789 cfengine=5308 checkmk-agent=6556 cockpit=9090 collectd=25826/udp
condor-collector=9618 cratedb=4200,4300,5432 ctdb=4379,4379/udp
dds=7402-7649/udp,7652-7899/udp,7902-8149/udp,8152-8339/udp,8402-8649/udp,8652-8899/udp,8902-9149/udp,9152-9339/udp,9402-9649/udp,9652-9899/udp,9902-10149/udp
dds-multicast=
dds-unicast=7402-7649/udp,7652-7899/udp,7902-8149/udp,8152-8339/udp,8402-8649/udp,8652-8899/udp,8902-9149/udp,9152-9339/udp,9402-9649/udp,9652-9899/udp,9902-10149/udp
dhcp=67/udp dhcpv6=547/udp dhcpv6-client= distcc=3632 dns=53,53/udp dns-over-tls=853 docker-registry=5000 docker-swarm=2377,7946,7946/udp,4789/udp,esp
dropbox-lansync=17500/udp,17500 elasticsearch=9300,9200 etcd-client=2379 etcd-server=2380 finger=79 foreman=68/udp,8140,53,53/udp,80,443,67/udp,69/udp
foreman-proxy=8443,68/udp,8140,53,53/udp,80,443,67/udp,69/udp freeipa-4=80,443,88,88/udp,464,464/udp,389,636
freeipa-ldap=80,443,88,88/udp,464,464/udp,123/udp,389 freeipa-ldaps=80,443,88,88/udp,464,464/udp,123/udp,636 freeipa-replication=7389
freeipa-trust=135,138-139,138-139/udp,389,389/udp,445,445/udp,49152-65535,3268 ftp=21 galera=3306,4567,4568,4444 ganglia-client=8660
ganglia-master=8651 git=9418 gpsd=2947 grafana=3000 gre=gre high-availability=2224,3121,5403,5404/udp,5405-5412/udp,9929,9929/udp,21064 http=80
http3=443/udp https=443 ident=113 imap=143 imaps=993 ipfs=4001,4001/udp ipp=631,631/udp ipp-client=631/udp ipsec=ah,esp,500/udp,4500/udp,4500 irc=6667
ircs=6697 iscsi-target=3260,3260/udp isns=3205,3205/udp jenkins=8080 kadmin=749 kdeconnect=1714-1764,1714-1764/udp kerberos=88,88/udp kibana=5601
klogin=543 kpasswd=464,464/udp kprop=754 kshell=544 kube-api=10250 kube-apiserver=6443 kube-control-plane=2379,2380,6443,10252,10251
kube-control-plane-secure=2379,2380,6443,10257,10259 kube-controller-manager=10252 kube-controller-manager-secure=10257
kube-nodeport-services=30000-32767 kube-scheduler=10251 kube-scheduler-secure=10259 kube-worker=10250,30000-32767 kubelet=10250 kubelet-readonly=10255
kubelet-worker=10250,30000-32767 ldap=389 ldaps=636 libvirt=16509 libvirt-tls=16514 lightning-network=9735 llmnr=5355 llmnr-client=from:5355/udp
llmnr-tcp=5355 llmnr-udp= managesieve=4190 matrix=8448,443 mdns= memcache=11211,11211/udp minidlna=8200 mongodb=27017 mosh=60000-61000/udp
mountd=20048,20048/udp mqtt=1883 mqtt-tls=8883 ms-wbt=3389 mssql=1433 murmur=64738,64738/udp mysql=3306 nbd=10809 nebula=4242/udp netbios-ns=137/udp
netdata-dashboard=19999 nfs=2049 nfs3=2049,2049/udp nmea-0183=10110,10110/udp nrpe=5666 ntp=123/udp nut=3493 openvpn=1194/udp ovirt-imageio=54322
ovirt-storageconsole=55863,39543 ovirt-vmconsole=2223 plex=32400,32400/udp,32469,3005,8324,32410/udp,32412/udp,32413/udp,32414/udp pmcd=44321
pmproxy=44322 pmwebapi=44323 pmwebapis=44324 pop3=110 pop3s=995 postgresql=5432 privoxy=8118 prometheus=9090 prometheus-node-exporter=9100
proxy-dhcp=4011/udp ps2link=18194/udp,18193 ps3netsrv=38008 ptp=319/udp,320/udp pulseaudio=4713 puppetmaster=8140 quassel=4242
radius=1812,1812/udp,1813,1813/udp rdp=3389 redis=6379 redis-sentinel=26379 rpc-bind=111,111/udp rquotad=875,875/udp rsh=514 rsyncd=873,873/udp
rtsp=554,554/udp salt-master=4505,4506 samba=139,445,138/udp,137/udp samba-client=138/udp,137/udp
samba-dc=135,389/udp,49152-65535,3268,3269,139,445,138/udp,137/udp,53,53/udp,88,88/udp,389,636,464,464/udp sane=6566 sip=5060,5060/udp
sips=5061,5061/udp slp=427,427/udp smtp=25 smtp-submission=587 smtps=465 snmp=161,161/udp snmptls=10161,10161/udp snmptls-trap=10162,10162/udp
snmptrap=162,162/udp spideroak-lansync=21327/udp,21328/udp spotify-sync=57621/udp,57621 squid=3128 ssdp= ssh=22
steam-streaming=27036,27037,27031-27036/udp svdrp=6419,6419/udp svn=3690 syncthing=22000,22000/udp,21027/udp syncthing-gui=8384
syncthing-relay=22067,22070 synergy=24800 syslog=514/udp syslog-tls=6514,6514/udp telnet=23 tentacle=41121 tftp=69/udp tile38=9851 tinc=655,655/udp
tor-socks=9050 transmission-client=51413,51413/udp upnp-client=from:1900/udp vdsm=54321,5900-6923,49152-49216 vnc-server=5900-5903
warpinator=42000,42000/udp,42001 wbem-http=5988 wbem-https=5989 wireguard=51820/udp ws-discovery=3702 ws-discovery-client=from:3702/udp
ws-discovery-tcp=3702 ws-discovery-udp= wsman=5985 wsmans=5986 xdmcp=177,177/udp xmpp-bosh=5280 xmpp-client=5222 xmpp-local=5298 xmpp-server=5269
zabbix-agent=10050 zabbix-server=10051 zerotier=9993/udp
`
