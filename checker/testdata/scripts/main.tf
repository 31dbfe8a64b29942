variable "flags" {
  description = <<-EOT
    kubelet --none-such
  EOT
}

resource "terraform_data" "node" {
  provisioner "file" {
    content     = <<-EOT
      node-ip: ${var.ip}
      service-node-port-range: all # want k3s/bad-value
    EOT
    destination = "/etc/rancher/k3s/config.yaml"
  }
  provisioner "remote-exec" {
    inline = [
      "echo ${join(",", var.names)}",
      "curl -sfL https://get.k3s.io | sh -s - --node-ip ${var.ip} --cluster-dns none", # want k3s/bad-value
    ]
  }
}

/*
locals {
  old = <<EOT
kubelet --none-such
EOT
}
*/
